mod line;
pub mod planes;
mod reading;
mod site;

pub use line::Line;
pub use reading::*;
pub use site::*;
