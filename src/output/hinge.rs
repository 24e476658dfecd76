//! The moment of a flap about its hinge.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::case::Setup;
use crate::solver::WallFace;

/// Over the dynamic pressure and the square of the flap's chord; positive if it would turn the trailing edge down.
///
/// The flap begins at the line through the hinge that halves the deflection. A face on that line counts in part.
pub(super) fn hinge_moment(Setup { settings, .. }: &Setup, surface: &[WallFace]) -> Option<f64> {
    let flap = settings.grid.flap?;
    let (hinge, aft) = (DVec2::new(flap.hinge, flap.hinge_y?), DVec2::from_angle(-0.5 * flap.degrees.to_radians()));
    let clockwise = |face: &WallFace| {
        let [centre, area, cf] = [face.center, face.area, face.cf].map(|vector| DVec3::from(vector).xy());
        let share = (0.5 + (centre - hinge).dot(aft) / area.length()).clamp(0.0, 1.0);
        share * (cf * area.length() - face.cp * area).perp_dot(centre - hinge)
    };
    Some(surface.iter().map(clockwise).sum::<f64>() / (1.0 - flap.hinge).powi(2))
}
