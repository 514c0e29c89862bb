fn main() -> std::process::ExitCode {
    networking_operator::operator().main()
}
