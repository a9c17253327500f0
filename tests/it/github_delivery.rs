//! A review arrives whatever its size, and only a comment that people can see counts as posted.

use crate::harness::sample::faulty_file;
use crate::harness::*;

/// A pull request in which the model finds this many defects.
fn world_with(count: usize) -> (World, Vec<Defect>) {
    let (text, defects) = module("src/mixers.rs", count);
    let world = World::only(&[], &[file("src/mixers.rs", text)]);
    world.model.finds(&defects.iter().collect::<Vec<_>>());
    (world, defects)
}

/// There is one review, and each defect has a thread or is listed, never both. `posted` of them have a thread.
#[track_caller]
fn assert_said_once(world: &World, run: &Run, defects: &[Defect], posted: usize) {
    for defect in defects {
        let (threads, is_listed) = (world.threads_on(defect).len(), world.is_listed(defect));
        assert_eq!(threads + usize::from(is_listed), 1, "`{}` has {threads} threads\n{run}", defect.mark);
        assert_eq!(run.outcome(defect), if is_listed { "listed" } else { "posted" });
    }
    assert_eq!((world.threads().len(), run.output("posted")), (posted, posted.to_string().as_str()));
    assert_eq!((world.github.clear_hooks(), world.reviews().len()), (0, 1));
    assert!(world.github.state().talk.reviews.iter().all(|review| review.submitted));
}

#[test]
fn more_comments_than_one_request_takes_arrive_in_one_review() {
    let (world, defects) = world_with(35);
    assert_said_once(&world, &world.action().run().complete(), &defects, 35);
}

#[test]
fn comments_that_are_throttled_together_go_one_by_one() {
    let (world, defects) = world_with(4);
    world.github.state().most_created = 1;
    assert_said_once(&world, &world.action().run().complete(), &defects, 4);
    assert_eq!(world.github.state().calls.iter().filter(|call| call.brings_comments()).count(), 1);
}

#[test]
fn a_review_too_large_to_publish_lists_its_findings() {
    let (world, defects) = world_with(4);
    world.github.state().most_published = 3;
    assert_said_once(&world, &world.action().run().complete(), &defects, 0);
}

#[test]
fn a_write_that_broke_off_is_completed() {
    let (world, defects) = world_with(4);
    world.github.after(Call::brings_comments, fault::break_off(2, fault::bad_gateway()));
    assert_said_once(&world, &world.action().run().complete(), &defects, 4);
}

#[test]
fn a_kill_after_a_write_that_broke_off_loses_no_comment() {
    let (world, defects) = world_with(4);
    world.github.after(Call::brings_comments, fault::break_off(2, fault::kill(world.process())));
    assert_eq!(world.action().run().code, None);
    assert_said_once(&world, &world.action().run().complete(), &defects, 4);
}

#[test]
fn a_refusal_that_published_the_body_alone_is_mended_and_not_repeated() {
    let (world, defects) = world_with(2);
    world.github.after(Call::publishes, fault::break_off(0, fault::refuse_anchor()));
    assert_said_once(&world, &world.action().run().complete(), &defects, 0);
}

#[test]
fn a_comment_that_was_lost_without_an_error_is_listed() {
    let (world, defects) = world_with(3);
    world.github.after(Call::brings_comments, fault::break_off(2, |_: &mut github::State| None));
    assert_said_once(&world, &world.action().run().complete(), &defects, 2);
}

#[test]
fn a_thread_that_nobody_can_see_is_deleted_and_listed() {
    for is_in_doubt in [false, true] {
        let (added, refused) = faulty_file("src/mixer.rs");
        let world = World::with(&[], &[added]);
        world.github.state().refused_paths.push(refused.file.clone());
        world.github.state().hides_bad_anchors = true;
        if is_in_doubt {
            world.github.after(|call| call.body["variables"]["input"]["path"] == "src/mixer.rs", fault::bad_gateway());
        }
        world.model.finds(&[&rounding(), &refused]);
        assert_said_once(&world, &world.action().run().complete(), &[rounding(), refused], 1);
        assert!(world.github.state().talk.threads.iter().all(|thread| !thread.unplaced));
    }
}

#[test]
fn a_plain_review_takes_few_requests() {
    let (world, _) = world_with(3);
    world.action().run().complete();
    let calls = &world.github.state().calls;
    assert_eq!(calls.iter().filter(|call| call.writes() && call.path.contains("/reviews")).count(), 2);
    assert!(calls.len() <= 15, "{} requests", calls.len());
}

#[test]
fn a_published_review_counts_as_posted_although_it_cannot_be_read_back() {
    let (world, defects) = world_with(2);
    let reads_back =
        |call: &Call| call.body["query"].as_str().is_some_and(|query| query.contains("id body line outdated"));
    world.github.before(reads_back, |_: &mut github::State| Some(wiremock::ResponseTemplate::new(404)));
    let run = world.action().run().complete();
    assert_said_once(&world, &run, &defects, 2);
    assert!(!run.output("review-url").is_empty() && run.log().contains("could not be read back"), "{run}");
}

#[test]
fn a_published_review_counts_as_posted_although_its_body_cannot_be_mended() {
    let (world, _) = world_with(3);
    world.github.after(Call::brings_comments, fault::break_off(2, |_: &mut github::State| None));
    world.github.before(|call| call.method == "PUT", fault::refuse_anchor());
    let run = world.action().run().complete();
    assert!(!run.output("review-url").is_empty() && run.log().contains("may lack findings"), "{run}");
}
