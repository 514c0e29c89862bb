fn main() -> std::process::ExitCode {
    toolchain_operator::operator().main()
}
