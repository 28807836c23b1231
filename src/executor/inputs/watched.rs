//! One file while trials run: do they write it, or did somebody edit it?
//!
//! No portable call says who wrote a file, but habit does. Trials write their outputs again and again, and leave their
//! inputs alone. So a file is an input once a whole trial has left it alone, and an output if it changes again after a
//! trial has ended.

use std::time::{Duration, Instant};

use super::contents::Contents;
use super::mentions::Role;

/// Writes that are closer together than this may leave a file with the same time.
const CLOCK_TICK: Duration = Duration::from_millis(20);
/// Looking through a folder gets at most one part in this many of the time.
const RESTS_PER_WALK: u32 = 50;

pub struct Watched {
    pub name: String,
    contents: Contents,
    digest: String,
    stamp: Option<u64>,
    standing: Standing,
    /// The trials that have ended since it was last known to hold what was measured.
    pub doubtful: Vec<u64>,
    /// Set for a folder only.
    next_walk: Option<Instant>,
}

#[derive(Clone, Copy)]
enum Standing {
    /// Any change is the work of trials.
    Product,
    /// No trial has yet shown what it is.
    Untried,
    /// It was last seen to change at this time, and no trial has shown what it is.
    Suspect(Instant),
    Input,
}

pub enum Verdict {
    Written,
    Edited,
}

impl Watched {
    pub fn new(name: &str, contents: Contents, digest: String, role: Role) -> Self {
        let standing = match role {
            Role::Product => Standing::Product,
            Role::Data => Standing::Untried,
            Role::Script => Standing::Input,
        };
        let (stamp, next_walk) = (contents.stamp().ok(), contents.path.is_dir().then(Instant::now));
        Self { name: name.into(), contents, digest, stamp, standing, doubtful: Vec::new(), next_walk }
    }

    pub fn is_due(&self) -> bool {
        self.next_walk.is_none_or(|next| next <= Instant::now())
    }

    /// Looks after these trials have `ended`. `witness` gives the latest start among those that named the file and succeeded.
    pub fn look(&mut self, ended: &[u64], witness: impl Fn() -> Option<Instant>) -> Option<Verdict> {
        let had_outlasted_a_trial = !self.doubtful.is_empty();
        self.doubtful.extend(ended);
        let has_changed = self.restamp();
        match self.standing {
            Standing::Product if has_changed => return Some(Verdict::Written),
            Standing::Suspect(_) if has_changed && had_outlasted_a_trial => return Some(Verdict::Written),
            Standing::Untried | Standing::Suspect(_) if has_changed => {
                std::thread::sleep(CLOCK_TICK);
                self.restamp();
                self.standing = Standing::Suspect(Instant::now());
                return None;
            }
            Standing::Suspect(since) if witness().is_none_or(|began| began < since) => return None,
            Standing::Suspect(_) if self.differs() => return Some(Verdict::Edited),
            Standing::Suspect(_) => self.standing = Standing::Input,
            Standing::Input if has_changed && self.differs() => return Some(Verdict::Edited),
            Standing::Untried if witness().is_some() => self.standing = Standing::Input,
            Standing::Product | Standing::Untried | Standing::Input => {}
        }
        self.doubtful.clear();
        None
    }

    /// It has changed, and no trial has shown whose work that was.
    pub fn is_unexplained(&self) -> bool {
        matches!(self.standing, Standing::Suspect(_)) && self.differs()
    }

    /// Whether it was written to since the last call.
    fn restamp(&mut self) -> bool {
        let began = Instant::now();
        let before = std::mem::replace(&mut self.stamp, self.contents.stamp().ok());
        self.next_walk = self.next_walk.map(|_| began + began.elapsed() * RESTS_PER_WALK);
        self.stamp != before
    }

    fn differs(&self) -> bool {
        self.contents.digest().ok().is_none_or(|digest| digest != self.digest)
    }
}
