//! Holds the open question. The terminal and the page both answer here, so the first answer is the only one.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::question::{Answer, Form};

#[derive(Default)]
pub struct Desk {
    state: Mutex<State>,
    answered: Condvar,
}

#[derive(Default)]
struct State {
    /// That of the latest question.
    number: u64,
    /// None once it is answered.
    open: Option<Form>,
    answer: Option<Answer>,
    is_shut: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    /// That question is no longer open.
    Late,
    /// The question takes no such answer.
    Unfit,
}

impl Desk {
    /// Gives the number that an answer must name.
    pub fn open(&self, form: Form) -> u64 {
        let mut state = self.state();
        state.number += 1;
        (state.open, state.answer) = if state.is_shut { (None, Some(Answer::Cancel)) } else { (Some(form), None) };
        state.number
    }

    pub fn is_open(&self) -> bool {
        self.state().open.is_some()
    }

    pub fn answer(&self, number: u64, answer: Answer) -> Result<(), Refusal> {
        let mut state = self.state();
        let form = state.open.as_ref().filter(|_| state.number == number).ok_or(Refusal::Late)?;
        if !form.takes(&answer) {
            return Err(Refusal::Unfit);
        }
        (state.open, state.answer) = (None, Some(answer));
        self.answered.notify_all();
        Ok(())
    }

    /// Blocks until the open question has its answer.
    pub fn wait(&self) -> Answer {
        let waited = self.answered.wait_while(self.state(), |state| state.open.is_some());
        waited.unwrap_or_else(PoisonError::into_inner).answer.take().unwrap_or(Answer::Cancel)
    }

    /// Cancels the open question, and every later one.
    pub fn shut(&self) {
        let mut state = self.state();
        (state.open, state.answer, state.is_shut) = (None, Some(Answer::Cancel), true);
        self.answered.notify_all();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_many_answers_at_once_exactly_one_counts() {
        let desk = &Desk::default();
        for _ in 0..50 {
            let number = desk.open(Form::Choice { options: vec![String::new(); 4] });
            std::thread::scope(|scope| {
                let racers =
                    [0, 1, 2, 3].map(|option| scope.spawn(move || desk.answer(number, Answer::Choice(option))));
                let taken = desk.wait();
                let results = racers.map(|racer| racer.join().unwrap());
                let winners: Vec<_> = (0..4).filter(|&option| results[option].is_ok()).map(Answer::Choice).collect();
                assert_eq!(winners, [taken]);
            });
        }
    }

    #[test]
    fn an_answer_never_reaches_a_later_question() {
        let desk = Desk::default();
        let first = desk.open(Form::Confirm { may_go_back: false });
        desk.answer(first, Answer::Confirm(false)).unwrap();
        desk.open(Form::Confirm { may_go_back: false });
        assert_eq!(desk.answer(first, Answer::Confirm(true)), Err(Refusal::Late));
        desk.shut();
        let last = desk.open(Form::Confirm { may_go_back: false });
        assert_eq!((desk.answer(last, Answer::Confirm(true)), desk.wait()), (Err(Refusal::Late), Answer::Cancel));
    }
}
