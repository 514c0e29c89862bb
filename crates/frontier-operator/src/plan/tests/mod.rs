mod golden;
mod input;
mod order;
mod properties;
mod status;
mod takeover;
mod world;
