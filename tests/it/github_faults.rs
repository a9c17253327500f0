//! Whatever GitHub does and wherever a run dies, each comment ends up there exactly once.

use crate::harness::sample::{AFTER, HEADER, STOCK, faulty_file};
use crate::harness::*;

/// A world whose review takes several writes, because one of its comments is about a whole file.
fn world() -> World {
    let world = World::new();
    world.model.finds(&[&rounding(), &layering()]);
    world
}

#[track_caller]
fn assert_posted_once(world: &World) {
    world.assert_posted(&[&rounding(), &layering()]);
    assert_eq!(world.github.state().talk.reviews.len(), 1);
    assert_eq!(world.github.clear_hooks(), 0, "a fault never struck");
}

/// Accepts the write with this index.
fn write_number(index: usize) -> impl FnMut(&Call) -> bool + Send + 'static {
    let mut writes = 0..;
    move |call| call.writes() && writes.next() == Some(index)
}

#[test]
fn a_failed_read_or_fetch_is_tried_again() {
    let world = world();
    world.github.before(Call::reads_api, fault::bad_gateway());
    world.github.before(Call::fetches, fault::bad_gateway());
    world.action().run().complete();
    assert_posted_once(&world);
}

#[test]
fn a_throttled_write_is_sent_again() {
    let world = world();
    world.github.before(Call::writes, fault::throttle());
    world.action().run().complete();
    assert_posted_once(&world);
}

#[test]
fn a_write_that_fails_before_taking_effect_is_sent_again() {
    let world = world();
    world.github.before(Call::publishes, fault::bad_gateway());
    world.action().run().complete();
    assert_posted_once(&world);
}

#[test]
fn a_write_that_fails_after_taking_effect_is_not_doubled() {
    for index in 0..3 {
        let world = world();
        world.github.after(write_number(index), fault::bad_gateway());
        world.action().run().complete();
        assert_posted_once(&world);
    }
}

#[test]
fn a_kill_after_any_write_is_made_good_by_the_next_run() {
    for index in 0..3 {
        let world = world();
        world.github.after(write_number(index), fault::kill(world.process()));
        assert_eq!(world.action().run().code, None);
        world.action().run().exits(0);
        assert_posted_once(&world);
    }
}

#[test]
fn a_refused_anchor_is_listed_and_the_other_comments_still_post() {
    let (added, refused) = faulty_file("src/mixer.rs");
    let world = World::with(&[], &[added]);
    world.github.state().refused_paths.push(refused.file.clone());
    world.model.finds(&[&rounding(), &refused, &bypass()]);
    let run = world.action().run().complete();
    world.assert_posted(&[&rounding(), &bypass()]);
    assert!(world.is_listed(&refused));
    assert_eq!((run.outcome(&refused).as_str(), run.output("posted")), ("listed", "2"));
}

#[test]
fn a_body_fits_githubs_limit_however_much_is_listed() {
    let (text, defects) = module("src/mixers.rs", 90);
    let world = World::only(&[], &[file("src/mixers.rs", text)]);
    let padded = |defect: &Defect| {
        let padding: Vec<String> = (0..70).map(|number| sample::word((&defect.mark, number))).collect();
        Defect { issue: format!("{} {}", defect.issue, padding.join(" ")), ..defect.clone() }
    };
    let defects: Vec<Defect> = defects.iter().map(padded).collect();
    for (agent, share) in sample::AGENTS.into_iter().zip(defects.chunks(15)) {
        world.model.on(&format!("review.{agent}."), [Reply::findings(&share.iter().collect::<Vec<_>>())]);
    }
    let run = world.action().input("max-inline", "0").run().complete();
    assert_eq!((world.reviews().len(), run.output("findings")), (1, "90"));
}

#[test]
fn nothing_is_posted_once_the_head_has_moved() {
    let world = world();
    world.github.after(Call::fetches, fault::push(vec![file(STOCK, format!("{HEADER}{AFTER}"))]));
    world.action().run().expect(0, "skipped");
    assert!(!world.wrote_to_github());
}

#[test]
fn a_read_only_token_turns_comments_into_annotations() {
    let world = world();
    let run = world.action().token(READ_ONLY).run().complete();
    let place = format!("file={STOCK},line={}", rounding().line.unwrap());
    assert!(run.commands().iter().any(|line| line.contains(&place) && line.contains(&rounding().mark)), "{run}");
    assert!(run.summary.contains(&rounding().mark));
    assert_eq!(run.output("posted"), "0");
}
