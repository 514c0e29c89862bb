//! What the tests share.

mod objects;
pub mod planes;
mod proxy;
mod reading;
mod runs;
mod site;

pub use self::{objects::*, proxy::Proxy, reading::*, site::Site};
