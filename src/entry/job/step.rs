//! One step of a job, and the files that it leaves in the workspace.

use std::cell::OnceCell;

use anyhow::Result;

use super::workspace::Workspace;
use crate::config::{ForgeName, Settings};
use crate::domain::review::{Review, Status, Subject};
use crate::domain::tree::MemoryTree;
use crate::jobs::launch::{self, Launcher};
use crate::outside::file;
use crate::outside::forge::{Forge, Site};

pub const FINDINGS_FILE: &str = "reviewer-findings.json";
pub const SARIF_FILE: &str = "reviewer.sarif";

/// What a step needs, whatever its command.
pub struct Step {
    pub launcher: Launcher,
    pub forge: Box<dyn Forge>,
    pub forge_name: ForgeName,
    pub workspace: Workspace,
    /// With the repository's own, once those have been read.
    pub settings: OnceCell<Settings>,
}

/// How a command ended.
pub struct Ending {
    pub review: Review,
    pub settings: Settings,
    /// The ref that SARIF belongs to.
    pub git_ref: Option<String>,
    /// Whether the findings still have to be shown, because they are not on the pull request.
    pub needs_annotations: bool,
}

impl Step {
    /// `folder` is the runner's variable that names the workspace.
    pub fn begin(launcher: Launcher, site: &Site, folder: &str) -> Result<Self> {
        let (forge, workspace) = (launcher.forge(site)?, Workspace::enter(&launcher.environment, folder)?);
        Ok(Self { launcher, forge, forge_name: site.forge, workspace, settings: OnceCell::new() })
    }

    /// For a run that ends before it has read the repository.
    pub fn skipped(&self, subject: Subject, reason: impl Into<String>) -> Result<Ending> {
        Ok(Ending {
            git_ref: subject.pr_number.map(|number| self.forge.profile().head_ref(number)),
            review: Review::without_findings(subject, Status::Skipped, reason),
            settings: self.launcher.overrides.settings(&MemoryTree::default())?,
            needs_annotations: false,
        })
    }

    /// Writes the findings and SARIF, and uploads that if asked to. Gives whether there is SARIF.
    pub async fn leave_files(&self, Ending { review, settings, git_ref, .. }: &mut Ending) -> Result<bool> {
        let sarif_file = self.workspace.own_path(settings.sarif_file.as_deref().unwrap_or(SARIF_FILE))?;
        let sarif = launch::write_sarif(review, settings, Some(&sarif_file))?;
        if settings.upload_sarif
            && !settings.dry_run
            && let (Some(sarif), Some(git_ref)) = (&sarif, git_ref)
        {
            launch::upload_sarif(&*self.forge, review, git_ref, sarif).await;
        }
        file::replace_json(&self.workspace.own_path(FINDINGS_FILE)?, review)?;
        Ok(sarif.is_some())
    }
}
