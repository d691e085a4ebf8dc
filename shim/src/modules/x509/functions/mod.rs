//! The `x509` functions, but for those of an [authority](super::authority).

mod create;
mod inspect;
pub mod pem_files;
