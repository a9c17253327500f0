//! YAML from a repository, read within limits that no nesting or chain of aliases can turn into a crash or a wait.

use serde::de::DeserializeOwned;

use crate::domain::tree::MAX_FILE_BYTES;

pub fn read_yaml<T: DeserializeOwned>(text: &str) -> Result<T, serde_saphyr::Error> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: 32,
            max_nodes: 50_000,
            max_aliases: 1000,
            max_total_scalar_bytes: 2 * MAX_FILE_BYTES,
        },
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(text, options)
}
