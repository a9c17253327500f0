//! Reviews, threads and the conversation, with the rules by which GitHub refuses a write.

use super::State;
use crate::harness::sample::Defect;

const BODY_LIMIT: usize = 65_536;

/// GitHub's words for why it cannot process a write.
pub type Refusal = &'static str;

#[derive(Debug, Clone, Default)]
pub struct Talk {
    pub reviews: Vec<Review>,
    pub threads: Vec<Thread>,
    pub conversation: Vec<Comment>,
    last_id: u64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Review {
    pub id: u64,
    pub author: String,
    pub body: String,
    pub commit: String,
    pub submitted: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Thread {
    /// The review that it began in.
    pub review: u64,
    pub place: Place,
    pub start_line: Option<u32>,
    /// The commented line as the diff showed it.
    pub code: String,
    pub resolved: bool,
    /// GitHub took its bad anchor, and shows it to nobody.
    pub unplaced: bool,
    /// Never empty.
    pub comments: Vec<Comment>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Comment {
    pub id: u64,
    pub author: String,
    pub body: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub path: String,
    /// None for the whole file.
    pub line: Option<u32>,
    pub side: String,
}

/// A comment that is about to begin a thread.
pub struct Draft {
    pub place: Place,
    pub start_line: Option<u32>,
    pub body: String,
}

impl Place {
    pub fn of(defect: &Defect) -> Self {
        Self { path: defect.file.clone(), line: defect.line, side: defect.side.into() }
    }
}

impl Thread {
    pub fn opening(&self) -> &Comment {
        &self.comments[0]
    }

    /// A thread goes by the id of its first comment.
    pub fn id(&self) -> u64 {
        self.opening().id
    }
}

impl Talk {
    pub fn is_public(&self, thread: &Thread) -> bool {
        !thread.unplaced && self.reviews.iter().any(|review| review.id == thread.review && review.submitted)
    }

    pub fn review_comment(&self, id: u64) -> Option<(&Thread, &Comment)> {
        self.threads.iter().find_map(|thread| Some((thread, thread.comments.iter().find(|comment| comment.id == id)?)))
    }

    pub fn review(&mut self, id: u64) -> Option<&mut Review> {
        self.reviews.iter_mut().find(|review| review.id == id)
    }

    pub fn thread(&mut self, id: u64) -> Option<&mut Thread> {
        self.threads.iter_mut().find(|thread| thread.id() == id)
    }

    /// Changes the text of a comment or a review, if there is one of that id.
    pub(super) fn edit(&mut self, id: u64, body: &str) -> Option<()> {
        let in_threads = self.threads.iter_mut().flat_map(|thread| &mut thread.comments);
        let comments = in_threads.chain(&mut self.conversation).map(|comment| (comment.id, &mut comment.body));
        let mut posts = comments.chain(self.reviews.iter_mut().map(|review| (review.id, &mut review.body)));
        posts.find(|post| post.0 == id).map(|post| *post.1 = body.into())
    }

    pub fn say(&mut self, author: &str, body: &str) -> Result<u64, Refusal> {
        let comment = self.comment(author, body)?;
        self.conversation.push(comment);
        Ok(self.last_id)
    }

    pub fn reply(&mut self, author: &str, thread: u64, body: &str) -> Result<u64, Refusal> {
        self.ensure_no_pending_review(author)?;
        let comment = self.comment(author, body)?;
        self.thread(thread).ok_or("Parent comment not found")?.comments.push(comment);
        Ok(self.last_id)
    }

    pub fn delete_pending_review(&mut self, id: u64) -> Result<Review, Refusal> {
        let index = self.reviews.iter().position(|review| review.id == id && !review.submitted);
        let review = self.reviews.remove(index.ok_or("Can not delete a non-pending pull request review")?);
        self.threads.retain(|thread| thread.review != id);
        Ok(review)
    }

    fn ensure_no_pending_review(&self, author: &str) -> Result<(), Refusal> {
        let pending = self.reviews.iter().any(|review| review.author == author && !review.submitted);
        if pending { Err("User can only have one pending review per pull request") } else { Ok(()) }
    }

    pub(super) fn comment(&mut self, author: &str, body: &str) -> Result<Comment, Refusal> {
        Ok(Comment { id: self.next_id(), author: author.into(), body: fitting(body)? })
    }

    /// Real ids no longer fit in 32 bits.
    fn next_id(&mut self) -> u64 {
        self.last_id = self.last_id.max(5_000_000_000) + 1;
        self.last_id
    }
}

impl State {
    /// Opens a pending review. One bad draft refuses them all.
    pub fn start_review(&mut self, author: &str, body: &str, drafts: Vec<Draft>) -> Result<u64, Refusal> {
        self.talk.ensure_no_pending_review(author)?;
        let (id, body) = (self.talk.next_id(), fitting(body)?);
        self.talk.reviews.push(Review {
            id,
            author: author.into(),
            body,
            commit: self.pull.head.clone(),
            submitted: false,
        });
        for draft in drafts {
            if let Err(refusal) = self.add_thread(id, &draft) {
                self.talk.delete_pending_review(id)?;
                return Err(refusal);
            }
        }
        Ok(id)
    }

    /// Opens a review and submits it at once.
    pub fn post_review(&mut self, author: &str, body: &str, drafts: Vec<Draft>) -> Result<u64, Refusal> {
        let id = self.start_review(author, body, drafts)?;
        self.talk.review(id).unwrap().submitted = true;
        Ok(id)
    }

    pub(super) fn add_thread(&mut self, review: u64, draft: &Draft) -> Result<u64, Refusal> {
        if self.refused_paths.contains(&draft.place.path) {
            return Err("Line could not be resolved");
        }
        let code = self.pull.diff().resolve(&draft.place, draft.start_line)?.into();
        self.keep_thread(review, draft, Some(code))
    }

    /// Without its code, the thread has no place.
    pub(super) fn keep_thread(&mut self, review: u64, draft: &Draft, code: Option<String>) -> Result<u64, Refusal> {
        let pending = self.talk.review(review).filter(|review| !review.submitted);
        let author = pending.ok_or("The review is not pending")?.author.clone();
        let comments = vec![self.talk.comment(&author, &draft.body)?];
        self.talk.threads.push(Thread {
            review,
            place: draft.place.clone(),
            start_line: draft.start_line,
            unplaced: code.is_none(),
            code: code.unwrap_or_default(),
            resolved: false,
            comments,
        });
        Ok(self.talk.last_id)
    }
}

pub(super) fn fitting(body: &str) -> Result<String, Refusal> {
    if body.chars().count() > BODY_LIMIT {
        Err("Body is too long (maximum is 65536 characters)")
    } else {
        Ok(body.into())
    }
}
