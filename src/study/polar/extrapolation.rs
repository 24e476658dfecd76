//! A polar continued to all angles of attack, as a wind turbine's codes need it.
//!
//! From the last point to 90 degrees it follows Viterna and Janetzke (NASA CP-2230, 1982). The other quadrants reflect
//! that with 70% of the lift, as NREL's AirfoilPrep does.

/// The drag coefficient broadside on, of a section of infinite span.
const BROADSIDE_DRAG: f64 = 2.01;
const REFLECTED_LIFT: f64 = 0.7;
/// The degrees between the added rows.
const STEP: usize = 5;

/// The angle of attack in degrees, CL, CD and CM.
pub(super) type Row = [f64; 4];

/// The rows to add before and after these, which are in order; nothing unless they end between 0 and 90 degrees.
pub(super) fn round(rows: &[Row]) -> Option<[Vec<Row>; 2]> {
    let (&first, &last) = (rows.first()?, rows.last().filter(|last| last[0] > 0.0 && last[0] < 90.0)?);
    let least_drag = rows.iter().map(|row| row[2]).fold(f64::INFINITY, f64::min);
    let blend =
        |a: Row, b: Row, alpha: f64| std::array::from_fn(|n| a[n] + (b[n] - a[n]) * (alpha - a[0]) / (b[0] - a[0]));
    let row = |alpha: f64| match alpha {
        _ if alpha.abs() > 180.0 - last[0] => blend(
            stalled(last, (180.0 - last[0]).copysign(alpha)),
            [180f64.copysign(alpha), 0.0, least_drag, 0.0],
            alpha,
        ),
        _ if alpha.abs() < last[0] => blend(stalled(last, -last[0]), first, alpha),
        _ => stalled(last, alpha),
    };
    let angles = (-180..=180).step_by(STEP).map(f64::from);
    Some([
        angles.clone().filter(|&at| at < first[0]).map(row).collect(),
        angles.filter(|&at| at > last[0]).map(row).collect(),
    ])
}

/// Beyond the stall, whose row is given. The centre of pressure moves to mid-chord at 90 degrees, and on to three quarters.
fn stalled([stall, stall_cl, stall_cd, stall_cm]: Row, alpha: f64) -> Row {
    let ((sin, cos), (stall_sin, stall_cos)) =
        (alpha.abs().min(180.0 - alpha.abs()).to_radians().sin_cos(), stall.to_radians().sin_cos());
    let excess_lift = (stall_cl - BROADSIDE_DRAG * stall_sin * stall_cos) * stall_sin / stall_cos.powi(2);
    let excess_drag = (stall_cd - BROADSIDE_DRAG * stall_sin.powi(2)) / stall_cos;
    let (lift, cd) =
        (BROADSIDE_DRAG * sin * cos + excess_lift * cos * cos / sin, BROADSIDE_DRAG * sin * sin + excess_drag * cos);
    let is_first = (0.0..=90.0).contains(&alpha);
    let cl = lift * if is_first { 1.0 } else { REFLECTED_LIFT.copysign(alpha * (90.0 - alpha.abs())) };
    let stall_arm = -stall_cm / (stall_cl * stall_cos + stall_cd * stall_sin);
    let arm =
        if is_first { stall_arm + (0.25 - stall_arm) * (alpha - stall) / (90.0 - stall) } else { alpha.abs() / 360.0 };
    [alpha, cl, cd, -arm * (cl * alpha.to_radians().cos() + cd * alpha.to_radians().sin())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_curves_go_on_from_the_last_point_and_close_round_the_circle() {
        let last = [16.0, 1.3, 0.06, -0.07];
        assert!(stalled(last, 16.0).iter().zip(last).all(|(found, given)| (found - given).abs() < 1e-12));
        let [before, after] = round(&[[-6.0, -0.3, 0.01, -0.08], last]).unwrap();
        assert_eq!(
            [before[0][0], before[before.len() - 1][0], after[0][0], after[after.len() - 1][0]],
            [-180.0, -10.0, 20.0, 180.0]
        );
        assert!((1..4).all(|n| (before[0][n] - after[after.len() - 1][n]).abs() < 1e-12));
        let [_, cl, cd, cm] = stalled(last, 90.0);
        assert!(cl.abs() < 1e-12 && (cd - 2.01).abs() < 1e-12 && (cm + 0.25 * 2.01).abs() < 1e-12);
        assert!(stalled(last, 135.0)[1] < 0.0 && stalled(last, -45.0)[1] < 0.0 && stalled(last, -135.0)[1] > 0.0);
    }
}
