//! Uploads SARIF to code scanning.

use std::io::Write;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::endpoints::encode;
use super::error::Error;
use super::transport::Transport;
use crate::domain::pull::RepoName;

/// The pause before each look at the processing. An upload that is still pending after them is left to GitHub.
const POLL_SECONDS: [u64; 4] = [0, 2, 3, 5];
/// Of the file after gzip.
const MAX_PACKED_BYTES: usize = 10_000_000;

pub async fn upload_sarif(
    api: &Transport,
    repo: &RepoName,
    commit: &str,
    git_ref: &str,
    sarif: &str,
) -> Result<(), Error> {
    let route = format!("/repos/{repo}/code-scanning/sarifs");
    let packed = pack(sarif).map_err(|error| Error::Scanning(error.to_string()))?;
    if packed.len() > MAX_PACKED_BYTES {
        return Err(Error::SarifTooLarge);
    }
    let upload = json!({"commit_sha": commit, "ref": git_ref, "sarif": BASE64_STANDARD.encode(packed)});
    // A second upload of the same file replaces the first and leaves the same alerts.
    let answer = api.rest(Method::POST, &route, Some(upload)).send_with_retries().await?;
    let route = format!("{route}/{}", encode(&answer.parse_at::<String>("/id")?));
    for seconds in POLL_SECONDS {
        tokio::time::sleep(Duration::from_secs(seconds)).await;
        match api.get::<Processing>(&route).await {
            Ok(state) if state.processing_status == "complete" => return Ok(()),
            Ok(state) if state.processing_status == "failed" => {
                return Err(Error::Scanning(state.errors.unwrap_or_default().join("; ")));
            }
            // A new upload is not visible at once.
            Ok(_) | Err(Error::NotFound(_)) => {}
            Err(error) => return Err(error),
        }
    }
    tracing::info!("code scanning is still processing the SARIF file");
    Ok(())
}

#[derive(Deserialize)]
struct Processing {
    processing_status: String,
    errors: Option<Vec<String>>,
}

fn pack(sarif: &str) -> std::io::Result<Vec<u8>> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    gzip.write_all(sarif.as_bytes())?;
    gzip.finish()
}
