//! A small operator that uses every part of the runtime, for the tests in `tests/runtime`.

mod api;
mod controller;
mod plan;
mod report;

fn main() -> std::process::ExitCode {
    controller::operator().main()
}
