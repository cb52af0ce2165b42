//! Declarations of libseepient's C ABI. The comments in `include/seepient/` are their reference.
//! For a safe interface, use the crate `seepient`.
//!
//! The build script links the library that pkg-config finds. If there is none, or with the feature
//! `bundled`, it builds the library from this checkout and links it in statically.
#![no_std]
#![allow(non_camel_case_types)]

mod declarations;

pub use declarations::*;
