//! How the ball rolls.

use glam::DVec2;

use super::{FRAME_S, pitch};

pub(super) const RADIUS_M: f64 = 0.04;
const FRICTION_M_S2: f64 = 0.4;
/// The share of its speed that the ball keeps when it bounces.
const BOUNCE: f64 = 0.5;
/// The floor slopes up to the walls, so a ball never rests where no robot can get behind it.
const SLOPE_WIDTH_M: f64 = 0.25;
const SLOPE_M_S2: f64 = 0.6;

#[derive(Clone, Debug)]
pub(super) struct Ball {
    pub position: DVec2,
    pub velocity_m_s: DVec2,
}

impl Ball {
    pub fn at(position: DVec2) -> Self {
        Self { position, velocity_m_s: DVec2::ZERO }
    }

    pub fn in_goal(&self) -> bool {
        self.position.x > pitch::GOAL_CENTRE.x
    }

    /// Rolls for one frame.
    pub fn roll(&mut self) {
        self.position += self.velocity_m_s * FRAME_S;
        if !pitch::before_goal(self.position) {
            self.meet_walls();
        }
        self.velocity_m_s = self.velocity_m_s.move_towards(DVec2::ZERO, FRICTION_M_S2 * FRAME_S);
    }

    /// Gets out of a round body that moves at `velocity_m_s`.
    pub fn give_way(&mut self, centre: DVec2, radius_m: f64, velocity_m_s: DVec2) {
        let away = (self.position - centre).normalize_or(DVec2::X);
        self.position = centre + away * (radius_m + RADIUS_M);
        self.bounce(away, velocity_m_s);
    }

    fn meet_walls(&mut self) {
        let downhill = pitch::confine(self.position, SLOPE_WIDTH_M) - self.position;
        self.velocity_m_s += downhill.normalize_or_zero() * SLOPE_M_S2 * FRAME_S;

        let inside = pitch::confine(self.position, RADIUS_M);
        if let Some(away) = (inside - self.position).try_normalize() {
            self.position = inside;
            self.bounce(away, DVec2::ZERO);
        }
    }

    fn bounce(&mut self, away: DVec2, surface_m_s: DVec2) {
        let closing_m_s = (surface_m_s - self.velocity_m_s).dot(away).max(0.0);
        self.velocity_m_s += away * closing_m_s * (1.0 + BOUNCE);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rolled(position: (f64, f64), velocity_m_s: (f64, f64)) -> Ball {
        let mut ball = Ball { position: position.into(), velocity_m_s: velocity_m_s.into() };
        (0..300).for_each(|_| ball.roll());
        ball
    }

    #[test]
    fn friction_stops_the_ball_where_mechanics_says() {
        let ball = rolled((-1.0, 0.0), (1.0, 0.0));
        assert_eq!(ball.velocity_m_s, DVec2::ZERO);
        assert!((ball.position.x + 1.0 - 1.0 / (2.0 * FRICTION_M_S2)).abs() < 0.02);
    }

    #[test]
    fn only_a_shot_between_the_posts_goes_in() {
        assert!(rolled((1.5, 0.25), (1.0, 0.0)).in_goal());
        assert!(!rolled((1.5, 0.35), (1.0, 0.0)).in_goal());
        assert!(rolled((-1.5, 0.0), (-1.0, 0.0)).position.x > -pitch::LENGTH_M / 2.0);
    }

    #[test]
    fn a_ball_rolls_out_of_a_corner() {
        let position = rolled((2.05, 1.3), (0.0, 0.0)).position;
        assert_eq!(pitch::confine(position, SLOPE_WIDTH_M), position);
    }
}
