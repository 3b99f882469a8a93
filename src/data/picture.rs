//! A photo to the 32 × 32 pixels that a CIFAR-10 network sees.

use std::io::Cursor;

use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Rgb, RgbImage, imageops,
};

use super::cifar::RECORD;
use crate::spec::{MAX_PICTURE_BYTES, Picture, SIDE};
use crate::{Error, Result};

/// Twice the largest phone photos in common use.
const MAX_PIXELS: u64 = 110_000_000;
const READABLE: &str = "Use a JPEG, PNG, WebP, GIF or BMP file.";

/// Why a file gives no picture. Each message follows the file's name.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum PictureError {
    #[error("is not a picture. {READABLE}")]
    NotAPicture,
    #[error("is a picture in the {0} format, which Lectern cannot read. {READABLE}")]
    Format(String),
    #[error("is a damaged picture ({0}).")]
    Damaged(String),
    #[error(
        "is too large: the limits are {} MB and {} megapixels. Shrink it first.",
        MAX_PICTURE_BYTES / 1_000_000, MAX_PIXELS / 1_000_000
    )]
    TooLarge,
    #[error("is not a whole CIFAR-10 file: its {0} bytes do not make records of {RECORD}.")]
    CifarSize(usize),
    #[error("is not a CIFAR-10 file: it has the label {0}, but CIFAR-10's go from 0 to 9.")]
    CifarLabel(usize),
}

impl From<ImageError> for PictureError {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Limits(_) => Self::TooLarge,
            error => Self::Damaged(error.to_string()),
        }
    }
}

/// Takes the square at the centre, averages it down, turns it upright, and puts white behind it.
pub fn read(name: &str, bytes: &[u8]) -> Result<Picture> {
    let small = square(name, bytes, SIDE)?;
    Ok(Picture::from_fn(None, |colour, x, y| small.get_pixel(x as u32, y as u32)[colour]))
}

/// The same, at any size.
pub(super) fn square(name: &str, bytes: &[u8], size: usize) -> Result<RgbImage> {
    shrink(bytes, size as u32).map_err(|error| Error::Picture(name.into(), error))
}

fn shrink(bytes: &[u8], size: u32) -> Result<RgbImage, PictureError> {
    if bytes.len() > MAX_PICTURE_BYTES {
        return Err(PictureError::TooLarge);
    }
    let format = match image::guess_format(bytes) {
        // The letters "BM" are all that marks a bitmap, and text can start with those too.
        Ok(ImageFormat::Bmp) if !bytes.iter().take(18).any(|&byte| byte == 0) => {
            return Err(PictureError::NotAPicture);
        }
        Ok(format) if format.reading_enabled() => format,
        Ok(format) => return Err(PictureError::Format(format!("{format:?}").to_uppercase())),
        Err(_) if matches!(bytes.get(4..11), Some(b"ftyphei" | b"ftypmif")) => {
            return Err(PictureError::Format("HEIC".into()));
        }
        Err(_) => return Err(PictureError::NotAPicture),
    };
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
    let (width, height) = decoder.dimensions();
    match u64::from(width) * u64::from(height) {
        0 => return Err(PictureError::Damaged("it has no pixels".into())),
        pixels if pixels > MAX_PIXELS => return Err(PictureError::TooLarge),
        _ => {}
    }
    let orientation = decoder.orientation()?;
    let full = on_white(DynamicImage::from_decoder(decoder)?);

    let side = width.min(height);
    let square = imageops::crop_imm(&full, (width - side) / 2, (height - side) / 2, side, side);
    let mut small = DynamicImage::from(imageops::thumbnail(&*square, size, size));
    small.apply_orientation(orientation);
    Ok(small.into_rgb8())
}

fn on_white(picture: DynamicImage) -> RgbImage {
    if !picture.color().has_alpha() {
        return picture.into_rgb8();
    }
    let clear = picture.into_rgba8();
    RgbImage::from_fn(clear.width(), clear.height(), |x, y| {
        let [r, g, b, alpha] = clear.get_pixel(x, y).0.map(u32::from);
        Rgb([r, g, b].map(|colour| (255 - (255 - colour) * alpha / 255) as u8))
    })
}
