//! A line of percentages over the years.

use maud::{Markup, html};

const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 220.0;
/// The room for the labels: left, right, above and below.
const MARGINS: [f64; 4] = [48.0, 20.0, 12.0, 28.0];
const TICKS: f64 = 4.0;

/// Round numbers, from at most `least` to at least `most`, at least `finest` apart.
fn ticks(least: f64, most: f64, finest: f64) -> Vec<f64> {
    let rough = ((most - least) / TICKS).max(finest);
    let power = 10_f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0]
        .into_iter()
        .map(|digit| digit * power)
        .find(|&step| step >= rough)
        .unwrap_or(10.0 * power);
    let first = (least / step + 1e-9).floor() as i64;
    let last = ((most / step - 1e-9).ceil() as i64).max(first + 1);
    (first..=last).map(|count| (count as f64 * step * 1e6).round() / 1e6).collect()
}

/// The ticks of some values, and where on a line from `start` to `end` a value lies.
fn axis(
    values: impl Iterator<Item = f64> + Clone,
    finest: f64,
    [start, end]: [f64; 2],
) -> (Vec<f64>, impl Fn(f64) -> f64) {
    let ticks = ticks(values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max), finest);
    let [least, most] = [ticks[0], ticks[ticks.len() - 1]];
    (ticks, move |value| (10.0 * (start + (end - start) * (value - least) / (most - least))).round() / 10.0)
}

/// Each point is a year and a share from 0 to 1. There is at least one.
pub fn yearly(title: &str, points: &[(i64, f64)]) -> Markup {
    let [left, right, above, below] = MARGINS;
    let points = Vec::from_iter(points.iter().map(|&(year, share)| (year as f64, 100.0 * share)));
    let (years, x) = axis(points.iter().map(|point| point.0), 1.0, [left, WIDTH - right]);
    let (percents, y) = axis(points.iter().map(|point| point.1), 0.1, [HEIGHT - below, above]);
    let line =
        Vec::from_iter(points.iter().map(|&(year, percent)| format!("{},{}", x(year), y(percent)))).join(" ");
    html! {
        figure.chart {
            figcaption { (title) }
            svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label={ (title) " by year of birth" } {
                @for &percent in &percents {
                    line x1=(left) x2=(WIDTH - right) y1=(y(percent)) y2=(y(percent)) {}
                    text x=(left - 6.0) y=(y(percent) + 4.0) text-anchor="end" { (percent) "%" }
                }
                @for &year in &years { text x=(x(year)) y=(HEIGHT - 8.0) text-anchor="middle" { (year) } }
                polyline points=(line) {}
                @for &(year, percent) in &points {
                    circle cx=(x(year)) cy=(y(percent)) r="2.5" {
                        title { (year) ": " (format!("{percent:.2}")) "%" }
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::ticks;

    #[test]
    fn ticks_are_round_and_cover_the_values() {
        assert_eq!(ticks(0.0, 27.3, 0.1), [0.0, 10.0, 20.0, 30.0]);
        assert_eq!(ticks(1971.0, 2020.0, 1.0), [1960.0, 1980.0, 2000.0, 2020.0]);
        assert_eq!(ticks(2024.0, 2024.0, 1.0), [2024.0, 2025.0]);
        assert_eq!(ticks(99.7, 99.9, 0.1), [99.7, 99.8, 99.9]);
    }
}
