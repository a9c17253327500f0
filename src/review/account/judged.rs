//! A finished review that has not been published.

use crate::domain::fate::{Placement, Settled};
use crate::domain::finding::Finding;
use crate::domain::review::{Review, Status};
use crate::review::recheck::FollowUp;

pub struct Judged {
    /// Most severe first, then in agent order.
    pub findings: Vec<Settled>,
    /// What there is to say in earlier threads.
    pub follow_up: FollowUp,
    /// All but the findings.
    account: Review,
}

impl Judged {
    pub fn new(account: Review, findings: Vec<Settled>, follow_up: FollowUp) -> Self {
        Self { findings, follow_up, account }
    }

    pub fn status(&self) -> Status {
        self.account.status
    }

    /// The review with nothing posted.
    pub fn review(&self) -> Review {
        self.placed(&vec![Placement::Reports(None); self.findings.len()])
    }

    /// The review once each finding has gone to its place.
    pub fn placed(&self, placements: &[Placement]) -> Review {
        let findings = self.findings.iter().zip(placements).map(|(settled, placement)| Finding::of(settled, placement));
        Review { findings: findings.collect(), ..self.account.clone() }
    }
}
