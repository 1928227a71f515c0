//! x
fn main(){}fn main() {}
