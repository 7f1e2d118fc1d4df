//! The stages of several small graphs at a time, phase by phase.
//!
//! A small graph's stage is one long chain: sums, divisions, roots, and only then the update. With
//! each link taken for a wave of graphs in turn, the processor works on several chains at once.
//! The bits are the same as when the graphs go in turn.

use bytemuck::Zeroable;
use heapless::Vec;

use super::machine::Machine;
use super::parts::{Place, is_noisy};
use super::phases::Outcome;
use super::stage::{Stage, query};
use super::{Answer, Arrays};
use crate::kernel::{CHUNK, Draws, Part};
use crate::noise::Stream;
use crate::pair::{Side, for_sides};
use crate::simd::{Isa, Real, Vector, dispatch};

/// The most graphs in a wave.
const GRAPHS: usize = 8;
/// A state of more bytes than this is taken to be out of the caches. The phases break up the
/// pattern that the processor would follow, so each wave fetches the next while it draws.
const CACHED: usize = 4 << 20;

/// One graph of a wave.
struct Member<'a, T> {
    place: Place,
    stage: Stage,
    draws: &'a mut [T],
    /// The stream after those draws, once they have been made.
    onward: Option<Stream>,
    moved: f64,
    failed: bool,
}

/// Takes one phase of each member of a wave that has not failed, and freezes those that fail in it.
macro_rules! phase {
    ($machine:ident, $isa:ident, $member:ident in $wave:ident => $outcome:expr) => {
        $isa.scope(
            #[inline(always)]
            |_| {
                for $member in $wave.iter_mut().filter(|member| !member.failed) {
                    if let Err(failure) = $outcome? {
                        $member.failed = true;
                        $machine.freeze($member.place.slot..$member.place.slot + 1, failure)?;
                    }
                }
                Some(())
            },
        )?
    };
}

impl<T: Real> Machine<'_, T> {
    /// One stage of every running graph of a plain run. Each one's draws fit `room` elements.
    #[inline(always)]
    pub(super) fn advance_in_waves(
        &mut self,
        arrays: &mut Arrays<T>,
        answer: &Answer<T>,
        room: usize,
    ) -> Option<()> {
        dispatch!(wide self.plan.level, isa => self.waves(isa, arrays, answer, room))
    }

    #[inline(always)]
    fn waves(
        &mut self,
        isa: impl Isa,
        arrays: &mut Arrays<T>,
        answer: &Answer<T>,
        room: usize,
    ) -> Option<()> {
        let (count, mut next) = (self.slots.records.len(), 0);
        let (mut rooms, mut members) =
            (Vec::<T, { GRAPHS * CHUNK }>::new(), Vec::<_, GRAPHS>::new());
        rooms.resize(count.min(GRAPHS) * room, T::ZERO).ok()?;
        let mut rooms = rooms.as_mut_slice();
        for _ in 0..count.min(GRAPHS) {
            let (place, stage, draws) =
                (Place::default(), Stage::zeroed(), rooms.split_off_mut(..room)?);
            members
                .push(Member { place, stage, draws, onward: None, moved: 0.0, failed: false })
                .ok()?;
        }
        let streams = size_of_val(arrays.state.x) + size_of_val(arrays.state.adj) > CACHED;
        while next < count {
            let mut taken = 0;
            while next < count
                && let Some(member) = members.get_mut(taken)
            {
                if self.open(next..next + 1, answer, &mut member.stage)? {
                    member.place = self.place(next)?;
                    member.stage.join(self.slots.records.get(next)?, &member.place);
                    (member.onward, member.moved, member.failed) = (None, 0.0, false);
                    taken += 1;
                }
                next += 1;
            }
            let wave = members.get_mut(..taken)?;
            for_sides!(side in self.plan.shape => {
                phase!(self, isa, own in wave => self.read_member(isa, side, own, arrays, answer));
            });
            phase!(self, isa, own in wave => {
                if streams {
                    self.fetch(own.place.slot + GRAPHS, arrays, answer);
                }
                self.choose_member(isa, own)
            });
            phase!(self, isa, own in wave => self.settle_member(own, arrays));
            for_sides!(side in self.plan.shape => {
                phase!(self, isa, own in wave => self.write_member(isa, side, own, arrays, answer));
            });
            for own in wave.iter().filter(|own| !own.failed) {
                self.close(own.place.slot, &own.stage, own.moved, own.onward?)?;
            }
        }
        Some(())
    }

    #[inline(always)]
    fn read_member<I: Isa>(
        &mut self,
        isa: I,
        side: Side,
        Member { place, stage, .. }: &mut Member<T>,
        arrays: &mut Arrays<T>,
        answer: &Answer<T>,
    ) -> Option<Outcome> {
        let own = &mut stage.parts[side as usize];
        let query = query(&own.at, false, self.plan.controller.is_guarded());
        let (part, z) = self.part((side, place), arrays.state[side], answer.out[side])?;
        match part.is_small::<I>() {
            true => part.read_small(isa, z, &query, &mut own.reading),
            // A call gets copies, so that the originals can stay in registers.
            false => {
                Part { ..part }.read(z, &{ query }, &mut Draws::made(&mut []), &mut own.reading)
            }
        }?;
        Some(own.fault::<T>(&query).map_or(Ok(()), |status| Err((status, place.slot))))
    }

    /// Asks for a graph's memory, if the slot has one.
    #[inline(always)]
    fn fetch(&mut self, slot: usize, arrays: &mut Arrays<T>, answer: &Answer<T>) {
        let Some(place) = self.place(slot) else { return };
        for_sides!(side in self.plan.shape => {
            if let Some((part, z)) = self.part((side, &place), arrays.state[side], answer.out[side]) {
                part.fetch(z);
            }
        });
    }

    /// The draws that will most likely be wanted fill the wait for the controller.
    #[inline(always)]
    fn choose_member(&mut self, isa: impl Isa, own: &mut Member<T>) -> Option<Outcome> {
        let Member { place, stage, draws, onward, .. } = own;
        let outcome = self.choose::<false>(place.slot, stage);
        if stage.predicts == 1 && stage.parts[0].at.diffusion + stage.parts[1].at.diffusion > 0.0 {
            let stream = self.slots.records.get(place.slot)?.stream;
            *onward = Some(stream.after_blocks(isa, stage.elements as usize, draws));
        }
        outcome
    }

    #[inline(always)]
    fn settle_member(&mut self, own: &mut Member<T>, arrays: &Arrays<T>) -> Option<Outcome> {
        let Member { place, stage, draws, onward, .. } = own;
        let outcome = self.settle::<false>(place.slot, arrays, stage);
        let (level, stream) = (self.plan.level, self.slots.records.get(place.slot)?.stream);
        if !is_noisy(|side| stage.step(side)) {
            *onward = Some(stream);
        } else if onward.is_none() {
            *onward = Some(stream.after_blocks_on(level, stage.elements as usize, draws));
        }
        outcome
    }

    #[inline(always)]
    fn write_member<I: Isa>(
        &mut self,
        isa: I,
        side: Side,
        Member { place, stage, draws, moved, .. }: &mut Member<T>,
        arrays: &mut Arrays<T>,
        answer: &Answer<T>,
    ) -> Option<Outcome> {
        let draws = draws.get_mut(place.first_draw(side)..)?;
        let (mut part, z) = self.part((side, place), arrays.state[side], answer.out[side])?;
        let own = match part.is_small::<I>() && stage.step(side).is_noisy_predictor() {
            true => part.write_small(isa, z, &stage.step(side), draws),
            false => Part { ..part }.write(z, &stage.step(side), &mut Draws::made(draws)),
        };
        *moved = own?.at_least(*moved);
        Some(Ok(()))
    }
}
