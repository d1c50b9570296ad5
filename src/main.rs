fn main() -> std::process::ExitCode {
    schedlint::run()
}
