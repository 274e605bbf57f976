//! What both charts are drawn with.

use crate::terminal::shown;
use std::fmt::{self, Write};

pub const MARGIN: f64 = 20.0;
pub const LEGEND_TOP: f64 = 72.0;
pub const LEGEND_ENTRY_WIDTH: f64 = 110.0;
/// Distinct to colour-blind readers, and each has its own shape as well.
pub const COLOURS: [&str; 6] = ["#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const SHAPES: [&str; 3] = ["m-4,0a4,4 0 1 0 8,0a4,4 0 1 0 -8,0", "m-3.5,-3.5h7v7h-7z", "m0,-5l5,5l-5,5l-5,-5z"];
pub const MUTED: &str = "#59636e";

#[derive(Default)]
pub struct Svg(String);

impl Svg {
    pub fn begin(&mut self, width: f64, height: f64, title: &'static str) -> fmt::Result {
        writeln!(
            self.0,
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"
 viewBox="0 0 {width} {height}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1f2328">
<title>{title}</title>
<rect width="{width}" height="{height}" rx="6" fill="#ffffff"/>"##
        )?;
        self.text((MARGIN, 26.0), r#"font-size="17" font-weight="bold""#, title)
    }

    pub fn text(&mut self, (x, y): (f64, f64), attributes: &str, text: &str) -> fmt::Result {
        let escaped = shown(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        writeln!(self.0, r#"<text x="{x:.1}" y="{:.1}" {attributes}>{escaped}</text>"#, y + 4.0)
    }

    pub fn line(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), attributes: &str) -> fmt::Result {
        writeln!(self.0, r#"<path d="M{x1:.1},{y1:.1}L{x2:.1},{y2:.1}" {attributes}/>"#)
    }

    pub fn mark(&mut self, (x, y): (f64, f64), peer: usize) -> fmt::Result {
        let (shape, colour) = (SHAPES[peer % SHAPES.len()], COLOURS[peer % COLOURS.len()]);
        writeln!(self.0, r#"<path d="M{x:.1},{y:.1}{shape}" fill="{colour}"/>"#)
    }

    pub fn own_mark(&mut self, (x, y): (f64, f64)) -> fmt::Result {
        writeln!(self.0, r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.5"/>"#)
    }

    pub fn finish(self) -> String {
        self.0 + "</svg>\n"
    }
}
