//! Gitea has comments on lines, and no threads. This makes threads of them, as its page does.

use super::records::{Comment, LineComment, User, comment_id};
use crate::domain::marker;
use crate::domain::thread::{Post, Thread};

const REPLY_LEAD: &str = "<sub>In reply to [this comment](";

/// A reply that says which thread it belongs to, wherever it has to be posted.
pub fn as_reply(thread: &Thread, text: &str) -> String {
    format!("{REPLY_LEAD}{})</sub>\n\n{text}", thread.opening.url)
}

/// The threads, and the conversation without the replies that belong to them. Lines are as they were written.
pub fn arrange(mut on_lines: Vec<LineComment>, conversation: Vec<Comment>, viewer: &User) -> (Vec<Thread>, Vec<Post>) {
    on_lines.sort_by_key(|each| each.comment.id);
    let (mut threads, mut homes) = (Vec::<Thread>::new(), Vec::new());
    for (index, each) in on_lines.iter().enumerate() {
        let continued = || (0..index).rev().find(|&old| continues(each, &on_lines[old], &threads[homes[old]]));
        let home = named_in(&each.comment, &threads).or_else(|| Some(homes[continued()?]));
        homes.push(home.unwrap_or(threads.len()));
        match home {
            Some(home) => threads[home].replies.push(each.comment.clone().into_post(viewer)),
            None => threads.push(opened_by(each, viewer)),
        }
    }
    let mut posts = Vec::new();
    for comment in conversation {
        match named_in(&comment, &threads) {
            Some(home) => threads[home].replies.push(comment.into_post(viewer)),
            None => posts.push(comment.into_post(viewer)),
        }
    }
    threads.iter_mut().for_each(|thread| thread.replies.sort_by_key(|reply| reply.id));
    (threads, posts)
}

fn named_in(comment: &Comment, threads: &[Thread]) -> Option<usize> {
    let (url, _) = comment.body.strip_prefix(REPLY_LEAD)?.split_once(')')?;
    threads.iter().position(|thread| Some(thread.opening.id) == comment_id(url))
}

/// A reply on the page joins the review of the comment above it. A comment in another review is a remark of its own,
/// unless it is on the code of a finding. After a push, the same number may mean another line.
fn continues(new: &LineComment, old: &LineComment, thread: &Thread) -> bool {
    let is_same_code = new.diff_hunk.lines().last() == old.diff_hunk.lines().last();
    let answers_a_finding = marker::is_marked(&thread.opening.body) && is_same_code;
    let is_a_finding = marker::is_marked(&new.comment.body);
    let is_same_review = new.pull_request_review_id == old.pull_request_review_id;
    new.place() == old.place() && !is_a_finding && (is_same_review || answers_a_finding)
}

fn opened_by(first: &LineComment, viewer: &User) -> Thread {
    let (path, side, line) = first.place();
    let line = Some(line).filter(|&line| line > 0);
    Thread {
        id: first.comment.id.to_string(),
        path: path.into(),
        line,
        original_line: line,
        side,
        hunk: first.diff_hunk.clone(),
        resolved: first.resolver.is_some(),
        can_resolve: false,
        opening: first.comment.clone().into_post(viewer),
        replies: Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FINDING: &str = "Wrong.\n\n<!-- reviewer:finding v1 default abc -->";
    const REPLY_TO_1: &str = "<sub>In reply to [this comment](http://x/pulls/1#issuecomment-1)</sub>\n\nYes.";

    #[test]
    fn comments_on_one_line_number_make_the_threads_that_people_mean() {
        // Each comment's review, line, code and text; then the ids in each thread.
        type Row = (u64, u32, &'static str, &'static str);
        let cases: [(&[Row], &[&[u64]]); 7] = [
            (&[(1, 5, "+a", FINDING), (1, 5, "+a", FINDING), (1, 5, "+a", "No.")], &[&[1], &[2, 3]]),
            (&[(1, 5, "+a", FINDING), (2, 5, "+a", "No.")], &[&[1, 2]]),
            (&[(1, 5, "+a", FINDING), (2, 5, "+other", "And this?")], &[&[1], &[2]]),
            (&[(1, 5, "+a", FINDING), (2, 5, "+other", "/review dismiss")], &[&[1], &[2]]),
            (&[(1, 5, "+a", "Why?"), (2, 5, "+a", "Also slow."), (1, 5, "+a", "Because.")], &[&[1, 3], &[2]]),
            (&[(1, 5, "+a", "Why?"), (2, 5, "+a", FINDING)], &[&[1], &[2]]),
            (&[(1, 5, "+a", FINDING), (2, 9, "+a", REPLY_TO_1), (2, 9, "+a", "Thanks.")], &[&[1, 2, 3]]),
        ];
        for (rows, expected) in cases {
            let comment = |(id, &(review, position, code, body)): (u64, &Row)| LineComment {
                comment: Comment { id, body: body.into(), ..Comment::default() },
                pull_request_review_id: review,
                position,
                diff_hunk: code.into(),
                ..LineComment::default()
            };
            let (threads, _) = arrange((1..).zip(rows).map(comment).collect(), Vec::new(), &User::default());
            let ids: Vec<Vec<u64>> =
                threads.iter().map(|thread| thread.posts().map(|post| post.id).collect()).collect();
            assert_eq!(ids, expected, "{rows:?}");
        }
    }
}
