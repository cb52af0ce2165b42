//! Links the installed libseepient, or else builds this checkout's and links that in statically.

use std::error::Error;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let Err(error) = link() else {
        return ExitCode::SUCCESS;
    };
    eprintln!("{error}");
    ExitCode::FAILURE
}

fn link() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set. Build with cargo.")?);
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_BUNDLED").is_none() {
        let mut config = pkg_config::Config::new();
        if let Ok(installed) = config.atleast_version(env!("CARGO_PKG_VERSION")).probe("seepient") {
            return show_to_loader(&installed.link_paths, &out.join("loaded"));
        }
    }
    build_from_source(&out)
}

/// `cargo run` and `cargo test` tell the loader only of directories that are inside `target`.
fn show_to_loader(directories: &[PathBuf], links: &Path) -> Result<()> {
    const LIBRARY: &str = "libseepient.so.0";
    let Some(directory) = directories.iter().find(|directory| directory.join(LIBRARY).exists())
    else {
        return Ok(());
    };
    if links.exists() {
        fs::remove_dir_all(links)?;
    }
    fs::create_dir(links)?;
    // The library looks for its helper beside itself.
    for name in [LIBRARY, "seepient-script"] {
        symlink(directory.canonicalize()?.join(name), links.join(name))?;
    }
    println!("cargo::rustc-link-search=native={}", links.display());
    Ok(())
}

/// A static library leaves the program nothing of ours to find when it runs.
fn build_from_source(out: &Path) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(4);
    let root = root.filter(|root| root.join("include/seepient").exists()).ok_or(
        "pkg-config finds no seepient, and this crate is not inside its checkout. \
         Install libseepient, or set PKG_CONFIG_PATH to where its seepient.pc is.",
    )?;
    if env::var("TARGET")? != env::var("HOST")? {
        return Err(
            "libseepient is not built from source for another target. Install one for the \
                    target, and set PKG_CONFIG_SYSROOT_DIR and PKG_CONFIG_PATH."
                .into(),
        );
    }
    watch(root)?;

    let (build, prefix) = (out.join("build"), out.join("prefix"));
    let kind = if env::var("OPT_LEVEL")? == "0" { "Debug" } else { "Release" };
    run(Command::new("cmake")
        .arg("-S")
        .arg(root)
        .arg("-B")
        .arg(&build)
        .args(["-DSEEPIENT_STATIC=ON", "-DSEEPIENT_EXTRAS=OFF"])
        .arg(format!("-DCMAKE_BUILD_TYPE={kind}")))?;
    run(Command::new("cmake")
        .arg("--build")
        .arg(&build)
        .args(["--parallel", &env::var("NUM_JOBS")?]))?;
    run(Command::new("cmake").arg("--install").arg(&build).arg("--prefix").arg(&prefix))?;

    let description = prefix.join("lib/pkgconfig/seepient.pc");
    let mut config = pkg_config::Config::new();
    let built =
        config.cargo_metadata(false).env_metadata(false).probe(&description.to_string_lossy())?;
    println!("cargo::rustc-link-search=native={}", prefix.join("lib").display());
    println!("cargo::rustc-link-lib=static=seepient");
    for directory in &built.link_paths {
        println!("cargo::rustc-link-search=native={}", directory.display());
    }
    for dependency in built.libs.iter().filter(|name| *name != "seepient") {
        println!("cargo::rustc-link-lib={dependency}");
    }
    Ok(())
}

/// All the library's sources, but not the bindings, where `target` may be.
fn watch(root: &Path) -> Result<()> {
    let mut paths = ["CMakeLists.txt", "cmake", "include"].map(|name| root.join(name)).to_vec();
    for entry in root.join("src").read_dir()? {
        paths.push(entry?.path());
    }
    for path in paths.iter().filter(|path| !path.ends_with("bindings")) {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    Ok(())
}

fn run(command: &mut Command) -> Result<()> {
    let failure = match command.status() {
        Ok(status) if status.success() => return Ok(()),
        Ok(status) => status.to_string(),
        Err(error) => error.to_string(),
    };
    Err(format!(
        "libseepient cannot be built: {command:?} failed ({failure}). It needs CMake, make, a C \
         compiler and the libraries that its cmake/setup.sh lists. Or install it, so that \
         pkg-config finds it."
    )
    .into())
}
