"""Writes small image files in every supported format, and the pixels that Pillow reads from them.

Needs pillow:

    python scripts/reference_images.py
"""

import base64
import json
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image, ImageCms, ImageOps

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "models/src/test/resources/reference/images"
SIZE = (27, 18)


def save(name: str, image: Image.Image, **options: Any) -> None:
    image.save(FOLDER / name, **options)


def turned(orientation: int) -> Image.Exif:
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif


def odd_profile() -> bytes:
    """sRGB with red and blue swapped, so that applying it would show."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")


def write_files() -> None:
    rgb = Image.open(ROOT / "samples/photos/astronaut.jpg").resize(SIZE)
    grey = rgb.convert("L")
    rgba = Image.merge("RGBA", [*rgb.split(), Image.linear_gradient("L").resize(SIZE)])
    cmyk = Image.merge("CMYK", [*ImageOps.invert(rgb).split(), grey.point(lambda level: level // 3)])
    deep = Image.frombytes("I;16", SIZE, bytes(half for level in grey.tobytes() for half in (level, level)))

    for extension in ("jpg", "png", "bmp", "tif", "gif"):
        save(f"colour.{extension}", rgb)
        save(f"grey.{extension}", grey)
    for extension in ("jpg", "png", "tif", "webp"):
        save(f"profile.{extension}", rgb, icc_profile=odd_profile(), **lossless(extension))
    for extension in ("png", "tif", "webp"):
        save(f"alpha.{extension}", rgba, **lossless(extension))
        save(f"turned.{extension}", rgb, exif=turned(6), **lossless(extension))
    for extension in ("png", "tif"):
        save(f"16-bit.{extension}", deep)
        save(f"1-bit.{extension}", rgb.convert("1"))
    for extension in ("png", "gif"):
        save(f"palette-alpha.{extension}", rgb.quantize(16), transparency=3)
    for extension in ("jpg", "tif"):
        save(f"cmyk.{extension}", cmyk)
    for orientation in range(1, 9):
        save(f"exif-{orientation}.jpg", rgb, exif=turned(orientation))
    save("progressive.jpg", rgb, progressive=True)
    save("grey-alpha.png", rgba.convert("LA"))
    save("animated.gif", rgb, save_all=True, append_images=[ImageOps.invert(rgb)])
    save("lossless.webp", rgb, lossless=True)
    save("lossy.webp", rgb)
    # Pillow writes no YCCK, but the same samples make one if Adobe's segment says so.
    ycck = bytearray((FOLDER / "cmyk.jpg").read_bytes())
    ycck[ycck.index(b"Adobe") + 11] = 2
    (FOLDER / "ycck.jpg").write_bytes(ycck)


def lossless(extension: str) -> dict[str, bool]:
    return {"lossless": True} if extension == "webp" else {}


def pixels(path: Path) -> dict[str, Any]:
    image = ImageOps.exif_transpose(Image.open(path))
    if image.mode == "I;16":
        image = image.point(lambda level: level / 257 + 0.5).convert("L")
    white = Image.new("RGBA", image.size, "white")
    rgb = Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    return {"width": rgb.width, "height": rgb.height, "rgb": base64.b64encode(rgb.tobytes()).decode()}


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    write_files()
    expected = {path.name: pixels(path) for path in sorted(FOLDER.iterdir())}
    FOLDER.with_suffix(".json").write_text(json.dumps(expected, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
