fn main() {
    // The UI is embedded, so a new build of it is a new build of the shell.
    println!("cargo:rerun-if-changed=../ui/dist");
    tauri_build::build();
}
