//! A request to the monitor that is repeated, ever more rarely, until it is answered.

#[derive(Default)]
pub(super) struct Request {
    /// The heartbeats since it was first sent.
    beats: Option<u32>,
}

impl Request {
    pub fn is_unsent(&self) -> bool {
        self.beats.is_none()
    }

    pub fn is_due(&mut self, is_heartbeat: bool) -> bool {
        let Some(beats) = &mut self.beats else { return self.beats.replace(0).is_none() };
        *beats += u32::from(is_heartbeat);
        is_heartbeat && *beats >= 4 && (beats.is_power_of_two() || beats.is_multiple_of(32))
    }
}
