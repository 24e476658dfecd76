//! The keys that may change on resuming only if no mean and no column would then mix two things.

use super::Checkpoint;
use super::identity::Change;
use crate::model::Time;
use crate::output::ForceStatistics;

/// Says why the run cannot go on, if it cannot. Otherwise, it empties statistics that no longer fit the case.
pub(super) fn carry_on(checkpoint: &mut Checkpoint, changes: &[Change], time: Option<&Time>) -> Result<(), String> {
    let rescaled = changes.iter().find(|change| change.alters_forces());
    let Some((time, now)) = time.zip(checkpoint.restart.time()) else {
        if rescaled.is_some() {
            checkpoint.statistics = ForceStatistics::default();
        }
        return Ok(());
    };
    let change = |key| changes.iter().find(|change| change.is_of(&[key]));
    let refuse = |change: Option<&Change>, why: &str| {
        change.map_or(Ok(()), |change| Err(format!("{}, but {why}", change.describe())))
    };
    refuse(change("time.end").filter(|_| time.end < now), &format!("the run has already reached time {now}"))?;
    let probes = change("time.probes").filter(|change| change.was_given());
    refuse(
        probes,
        "probes.csv has columns for the first; for other probes, start a new run from `[initial] checkpoint`",
    )?;

    let has_averaged = checkpoint.statistics.averages().is_some();
    if time.average_from.map_or(has_averaged, |from| from < now) {
        let cure = format!("only a `time.average_from` of {now} or more starts the averages anew");
        refuse(change("time.average_from"), &format!("the run has already reached time {now}: {cure}"))?;
        refuse(rescaled, &format!("the forces have been averaged as they were: {cure}"))?;
    } else if has_averaged {
        tracing::warn!("time.average_from has changed: the averages so far are dropped");
        checkpoint.statistics = ForceStatistics::default();
    }
    Ok(())
}
