fn main() -> std::process::ExitCode {
    servicedescriptor_operator::operator().main()
}
