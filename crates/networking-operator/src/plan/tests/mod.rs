mod certificate;
mod input;
mod model;
mod properties;
mod records;
mod rules;
mod status;
