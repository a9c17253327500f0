fn main() -> std::process::ExitCode {
    reviewer::main()
}
