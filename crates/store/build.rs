fn main() {
    // The migrations are embedded, and cargo doesn't notice a new one by itself.
    println!("cargo:rerun-if-changed=migrations");
}
