fn main() -> std::process::ExitCode {
    dataplane_operator::operator().main()
}
