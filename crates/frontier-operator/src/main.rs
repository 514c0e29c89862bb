fn main() -> std::process::ExitCode {
    frontier_operator::operator().main()
}
