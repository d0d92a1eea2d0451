//! SVG to PNG and PDF.

use std::sync::{Arc, LazyLock};

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::{Database, Source};
use resvg::usvg::{Options, Tree};

use super::Error;

/// At four bytes each, this bounds the memory of one picture.
pub(super) const MAX_PIXELS: f32 = 40e6;

fn failure(error: impl ToString) -> Error {
    Error::Rendering(error.to_string())
}

fn tree(svg: &str) -> Result<Tree, Error> {
    // resvg draws nothing for a font that it lacks. Ours has ♂ and ♀; the system's are for other scripts.
    static FONTS: LazyLock<Arc<Database>> = LazyLock::new(|| {
        let mut fonts = Database::new();
        for font in [dejavu::sans::regular(), dejavu::sans::bold()] {
            fonts.load_font_source(Source::Binary(Arc::new(font)));
        }
        fonts.load_system_fonts();
        Arc::new(fonts)
    });
    Tree::from_str(svg, &Options { fontdb: FONTS.clone(), ..Options::default() }).map_err(failure)
}

/// At twice the size, for sharp text, where that is within the limit.
pub fn png(svg: &str) -> Result<Vec<u8>, Error> {
    let tree = tree(svg)?;
    let width = tree.size().width();
    let height = tree.size().height();
    let scale = [2.0, 1.0].into_iter().find(|scale| width * height * scale * scale <= MAX_PIXELS);
    let scale = scale.ok_or(Error::TooManyPixels(width as u32, height as u32))?;
    let mut pixels =
        Pixmap::new((width * scale) as u32, (height * scale) as u32).ok_or_else(|| failure("it is empty"))?;
    resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixels.as_mut());
    pixels.encode_png().map_err(failure)
}

pub fn pdf(svg: &str) -> Result<Vec<u8>, Error> {
    svg2pdf::to_pdf(&tree(svg)?, svg2pdf::ConversionOptions::default(), svg2pdf::PageOptions::default())
        .map_err(failure)
}
