"""The simulator that every network learns from.

A shot is made in a camera's order: scene, optics, sensor, video processor, overlays, encoder.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats
from evenblur.defaults import FIELD_DIAGONAL, Fault
from evenblur.training.simulation import camera, content, defects, optics, patterns, tissue
from evenblur.training.simulation.chance import Chance, Shape
from evenblur.training.simulation.content import Content
from evenblur.training.simulation.defects import gaussian_blur, to_bytes
from evenblur.training.simulation.optics import MAP_SIDE, Blurred
from evenblur.training.simulation.screen import Field, Screen
from evenblur.training.simulation.sources import GRADE_DOUBT, ScopeFrame, Sources

Draw = Callable[[Sources, Shape, Chance], Content]

# How often each kind of scene occurs.
SCENES: dict[Draw, float] = {
    content.photo: 0.26,
    content.pattern: 0.09,
    content.faint_photo: 0.08,
    content.real_tissue: 0.3,
    content.mucosa: 0.22,
    content.blank: 0.05,
}
CARD_SHARE, PIXELATED_SHARE = 0.025, 0.15
PIXEL_SIGMA = 0.57  # the σ that a block is as good as, for each pixel of its side
MIN_SCREEN_SIDE = 130  # pixels; a smaller picture is a patch, with no overlays
MAX_NOISE_TO_DETAIL = 1.5  # in a sharp scene; with more noise, its detail would be lost
SNOW = 9  # grey levels of noise from which a blank picture is a lost signal
FAULT_RATIO = 1.4  # by which a grade overstates the blur of a frame that smoke or bad light spoiled
UNKNOWN = 0.7  # the `doubt` of a blur that is little more than a guess


@dataclass(frozen=True, kw_only=True)
class Shot:
    """A recorded picture, and the truth about it."""

    screen: Screen
    field: Field
    scene: Floats  # what the lens passed on, of any size; it fills the field's window
    sigma: float  # in the screen's pixels; NaN where there is nothing to be blurred
    sigmas: Floats  # a map of σ over the field's window, NaN where it is not known
    doubt: float = 0  # the natural logarithm of the ratio by which σ may be off
    scope: bool | None
    moved: bool | None = None
    fault: Fault | None = None
    fault_share: float = 1  # how sure it is that the fault spoils the picture
    noise: float = 0  # grey levels
    shine: Bytes | None = None  # glints that were added after the blur, like `scene` in size
    outlined: bool = True  # whether `screen.outside` is true


def draw_shot(
    sources: Sources,
    chance: Chance,
    shape: Shape | None = None,
    scenes: Mapping[Draw, float] = SCENES,
) -> Shot:
    shape = shape or _screen_shape(chance)
    roomy = min(shape) >= MIN_SCREEN_SIDE
    if roomy and chance.happens(CARD_SHARE):
        return _card(shape, chance)
    draw = chance.weighted(scenes)
    is_photo = draw in (content.photo, content.pattern)
    field, has_scope_border = (
        Field.whole(shape),
        roomy and chance.happens(0.04 if is_photo else 0.55),
    )
    if has_scope_border:
        field = Field.of_scope(shape, chance, large=draw is content.blank)
    elif roomy and chance.happens(0.1 if is_photo else 0.25):
        field = Field.letterbox(shape, chance)
    sensor = _sensor_shape(field.shape, is_photo, chance)
    seen = draw(sources, sensor, chance)
    if has_scope_border:
        seen = replace(seen, scope=True if seen.scope else None)
    elif min(shape) < 110:
        seen = replace(seen, scope=False)
    shot = _through_lens(sources, seen, field, chance)
    shot = _recorded(sources, shot, content.detail(seen.pixels), not is_photo, chance)
    # Crisp things on a sharp photo can't be told from the photo's own.
    if roomy and (
        not is_photo or has_scope_border or (shot.sigmas.min() > 1.6 and chance.happens(0.25))
    ):
        _add_overlays(shot, chance)
    luma = camera.encode(
        shot.screen.luma, content.detail(seen.pixels) + 3 * math.isnan(shot.sigma), chance
    )
    return replace(shot, screen=replace(shot.screen, luma=luma))


def draw_snapshot(sources: Sources, chance: Chance, shape: Shape | None = None) -> Shot:
    """An ordinary camera's photo or a scan, which is shaken or pixelated more often than a shot."""
    shape = shape or _screen_shape(chance)
    draw = chance.pick([content.photo] * 3 + [content.pattern])
    if chance.happens(PIXELATED_SHARE):
        side = chance.whole(2, 8)
        draw = chance.pick([content.photo, content.pattern, content.small_print])
        seen = draw(sources, (max(shape[0], 160), max(shape[1], 160)), chance)
        means = cv2.resize(seen.pixels, None, None, 1 / side, 1 / side, cv2.INTER_AREA)
        scene = chance.piece(means.repeat(side, 0).repeat(side, 1), shape)
        blurred = Blurred(
            scene, np.full((MAP_SIDE, MAP_SIDE), PIXEL_SIGMA * side, np.float32), False
        )
    else:
        seen = chance.pick([draw] * 12 + [content.small_print])(sources, shape, chance)
        kind = chance.weighted({"gaussian": 0.45, "shake": 0.45, "streak": 0.1})
        sigma = (
            chance.scale(0.35, 5) * chance.happens(0.75)
            if kind == "gaussian"
            else chance.scale(1.3, 8)
        )
        blurred = optics.blur(seen.pixels, sigma, chance, kind)
    sigmas, detail = np.hypot(blurred.sigmas, np.float32(seen.sigma)), content.detail(seen.pixels)
    noise = min(chance.scale(0.3, 3), detail) * chance.happens(0.5)
    luma = to_bytes(blurred.pixels + noise * chance.white_noise(shape))
    luma = camera.encode(luma, detail, chance) if chance.happens(0.5) else luma
    return Shot(
        screen=Screen(luma, np.zeros_like(luma), np.zeros_like(luma)),
        field=Field.whole(shape),
        scene=blurred.pixels,
        sigma=float(sigmas[0, 0]),
        sigmas=sigmas,
        scope=False,
        moved=blurred.moved if sigmas[0, 0] > 1.3 else None,
        noise=noise,
    )


def draw_frame(sources: Sources, chance: Chance) -> Shot:
    """A real frame, changed in ways that leave its grade as it is."""
    frames = sources.frames
    # Retakes are few, so each is drawn more often.
    retake = chance.happens(0.45)
    frame = chance.pick([each for each in frames if ((each.grade or 1) > 2.5) == retake] or frames)
    luma, opacity, scale = _reframed(frame, chance)
    curve = 255 * np.linspace(0, 1, 256, dtype=np.float32) ** chance.scale(0.8, 1.2)
    pixels = scene = cv2.LUT(luma, curve * chance.uniform(0.88, 1.15))
    if sources.grains and chance.happens(0.25):
        grain = camera.real_grain(luma.shape, sources.grains, chance)
        pixels = pixels + chance.scale(1, 5) * grain * (scene > 20)
    if chance.happens(0.15):
        pixels = defects.sharpen(pixels, chance.uniform(0.2, 1), chance.uniform(0.6, 1.2))
    screen = Screen(to_bytes(pixels), ~opacity, np.zeros_like(luma))
    if chance.happens(0.3):
        framed = Field.of_scope(luma.shape, chance, large=True)
        inside = Screen.showing(screen.luma[framed.window], framed, chance)
        screen = replace(inside, outside=inside.outside | screen.outside)
    shot = Shot(
        screen=screen,
        field=Field.whole(luma.shape),
        scene=scene,
        sigma=frame.sigma * scale / (FAULT_RATIO if frame.fault else 1),
        sigmas=np.full((MAP_SIDE, MAP_SIDE), np.nan, np.float32),
        doubt=UNKNOWN if frame.fault else GRADE_DOUBT,
        scope=True,
        moved={"motion": True, "defocus": False}.get(frame.cause),
        fault=frame.fault,
        fault_share=min((frame.grade or 1) - 2, 1) if frame.fault else 1,
        outlined=frame.field is not None,
    )
    if chance.happens(0.4):
        _add_overlays(shot, chance)
    if chance.happens(0.6):
        screen = replace(screen, luma=defects.compress_jpeg(screen.luma, chance.whole(50, 95)))
    return replace(shot, screen=screen)


def _reframed(frame: ScopeFrame, chance: Chance) -> tuple[Bytes, Bytes, float]:
    """A frame and its field, trimmed, turned and resized; and by how much it was enlarged."""
    field = np.full_like(frame.luma, 255) if frame.field is None else frame.field
    kept = [round(side * chance.uniform(0.88, 1)) for side in field.shape]
    layers = chance.turned(chance.piece(cv2.merge([frame.luma, field]), kept))
    side = math.sqrt(kept[0] * kept[1])
    scale = chance.weighted({1: 0.15, chance.scale(170, 640) / side: 0.8, 1100 / side: 0.05})
    stretch = 1 if scale == 1 else chance.scale(0.8, 1.25)
    method = chance.pick([cv2.INTER_AREA, cv2.INTER_CUBIC if scale > 0.45 else cv2.INTER_AREA])
    luma, opacity = cv2.split(
        cv2.resize(layers, None, None, scale * stretch, scale / stretch, method)
    )
    return luma, opacity, scale


def _screen_shape(chance: Chance) -> Shape:
    sides = {
        (32, 130): 0.04,
        (130, 300): 0.2,
        (300, 520): 0.48,
        (520, 760): 0.21,
        (760, 1450): 0.03,
    }
    side = chance.scale(*chance.weighted(sides))
    aspect = chance.pick([1, 1.25, 1.33, 1.5, 1.78, 1.78, chance.scale(0.6, 2)])
    return max(round(side / aspect**0.5), 32), max(round(side * aspect**0.5), 32)


def _sensor_shape(shape: Shape, is_photo: bool, chance: Chance) -> Shape:
    zoom = 1.0
    if chance.happens(0.16 if is_photo else 0.4):
        zoom = chance.scale(1.2, 7 if is_photo else 2.8)
    if not is_photo:
        zoom = max(min(zoom, min(shape) / 70), min(shape) / 640, 1)
    return max(round(shape[0] / zoom), min(16, shape[0])), max(
        round(shape[1] / zoom), min(16, shape[1])
    )


def _card(shape: Shape, chance: Chance) -> Shot:
    scene = chance.pick([patterns.colour_bars, patterns.title_card])(shape, chance)
    sigma = chance.pick([0, 0, chance.scale(0.5, 2)])
    noise = chance.pick([0, chance.uniform(0, 4)]) * chance.white_noise(shape)
    luma = camera.encode(to_bytes(gaussian_blur(scene, sigma) + noise), 8, chance)
    return Shot(
        screen=Screen(luma, np.zeros_like(luma), np.zeros_like(luma)),
        field=Field.whole(shape),
        scene=scene.astype(np.float32),
        sigma=sigma,
        sigmas=np.full((MAP_SIDE, MAP_SIDE), sigma, np.float32),
        scope=False,
        fault="no-scene",
    )


def _through_lens(sources: Sources, seen: Content, field: Field, chance: Chance) -> Shot:
    """The shot as it reaches the sensor, with σ in the sensor's pixels and no screen yet."""
    pixels: Array = seen.pixels
    shape = seen.pixels.shape
    has_scene = not math.isnan(seen.sigma)
    if seen.scope and has_scene and chance.happens(0.5):
        pixels = pixels + tissue.glints(shape, chance) * (chance.uniform(0.5, 1.2) - pixels / 512)
    # A scope's blur is drawn against its field, and a photo's in pixels.
    unit = math.hypot(*shape) / FIELD_DIAGONAL if seen.scope else shape[0] / field.shape[0]
    spans = {(0.01, 0.02): 0.2, (0.35, 2): 0.3, (1, 4): 0.33, (3, 10): 0.15, (10, 50): 0.02}
    sigma = min(unit * chance.scale(*chance.weighted(spans)), max(shape) / 10)
    in_light = chance.happens(0.4 if seen.scope else 0.2)
    blurred = (optics.blur_light if in_light else optics.blur)(pixels, sigma, chance)
    if (
        has_scene
        and seen.scope is not None
        and min(shape) > 100
        and sigma < 2 * unit
        and chance.happens(0.18)
    ):
        blurred = _partly(sources, seen, blurred, sigma + unit * chance.scale(1.5, 9), chance)
    sigmas = np.hypot(blurred.sigmas, np.float32(seen.sigma))
    # A photo is as sharp as its subject, and a scope's frame as most of its tissue.
    levels = (0.35, 0.5, 0.65) if seen.scope else (0.03, 0.05, 0.1)
    least, sigma, most = np.quantile(sigmas, levels).clip(0.05).tolist()
    doubt = seen.doubt * (seen.sigma / sigma) ** 2 + math.log(most / least) / 2
    if seen.focus is not None:
        sigmas[(cv2.resize(seen.focus, sigmas.shape) < 128) & (blurred.sigmas < 3)] = np.nan
    empty = np.zeros((0, 0), np.uint8)
    shot = Shot(
        screen=Screen(empty, empty, empty),
        field=field,
        scene=blurred.pixels,
        sigma=sigma,
        sigmas=sigmas,
        doubt=doubt if has_scene else 0,
        scope=seen.scope,
        moved=blurred.moved if blurred.sigmas.mean() > 1.3 * max(seen.sigma, unit) else None,
    )
    return _spoiled(shot, chance) if seen.scope and has_scene else shot


def _partly(
    sources: Sources, seen: Content, subject: Blurred, sigma: float, chance: Chance
) -> Blurred:
    """A sharper part before a blurred ground: the same scene, another one, or a plain one."""
    shape, behind = seen.pixels.shape, seen.pixels
    if not seen.scope and chance.happens(0.5):
        behind = chance.pick([content.photo, content.photo, content.blank])(
            sources, shape, chance
        ).pixels
    ground = optics.blur(behind, sigma, chance)
    cover = optics.part(shape, chance)
    cover = 1 - cover if chance.happens(0.4) or cover.mean() < 0.06 else cover
    edge = (
        max(shape) / 25 if behind is seen.pixels and chance.happens(0.5) else subject.sigmas[0, 0]
    )
    cover = optics.soften(cover, float(edge))
    share = cv2.resize(cover, subject.sigmas.shape, interpolation=cv2.INTER_AREA)
    pixels = ground.pixels + cover * (subject.pixels - ground.pixels)
    return Blurred(pixels, np.where(share > 0.5, subject.sigmas, ground.sigmas), ground.moved)


def _spoiled(shot: Shot, chance: Chance) -> Shot:
    """Now and then, something other than blur spoils a scope's view. A little of it does not."""
    scene, amount = shot.scene, chance.random()
    faults = {
        "none": 0.76,
        "smoke": 0.07,
        "fluid": 0.06,
        "wall": 0.04,
        "dark": 0.045,
        "bright": 0.025,
    }
    kind = chance.weighted(faults)
    spoils = float(np.clip(4 * amount - 1.4, 0, 1))
    match kind:
        case "smoke":
            scene = optics.smoke(scene, 0.25 + 0.62 * amount, chance)
            return replace(
                shot,
                scene=scene,
                fault="obscured",
                fault_share=spoils,
                doubt=shot.doubt + spoils / 4,
            )
        case "fluid" | "wall":
            cover = min(0.1 + amount, 1) if kind == "fluid" else 1
            scene = (
                optics.fluid(scene, cover, chance)
                if kind == "fluid"
                else optics.wall(scene, chance)
            )
            spoils = spoils if kind == "fluid" else 1
            sigma = shot.sigma + spoils * 4 * math.hypot(*scene.shape) / FIELD_DIAGONAL
            shot = replace(
                shot, sigma=sigma, sigmas=shot.sigmas * np.nan, doubt=shot.doubt + spoils * UNKNOWN
            )
            return replace(shot, scene=scene, fault="obscured", fault_share=spoils, moved=None)
        case "dark":
            scene = scene * tissue.shading(scene.shape, chance) ** 2
            scene = scene * (62 * 0.2**amount / max(float(np.median(scene[::4, ::4])), 1))
            return replace(
                shot, scene=scene, fault="dark", fault_share=spoils, doubt=shot.doubt + spoils / 3
            )
        case "bright":
            scene = scene * (
                255 / max(float(np.quantile(scene[::4, ::4], 0.92 - 0.75 * amount)), 1)
            )
            return replace(
                shot,
                scene=scene,
                fault="overexposed",
                fault_share=spoils,
                doubt=shot.doubt + spoils / 3,
            )
    return shot


def _recorded(sources: Sources, shot: Shot, detail: float, hard: bool, chance: Chance) -> Shot:
    """The shot on its screen, with σ in the screen's pixels."""
    scene = pixels = shot.scene.clip(0, 255)
    shape, is_blank, shine = shot.field.shape, math.isnan(shot.sigma), None
    is_soft = shot.sigma > (2 * math.hypot(*scene.shape) / FIELD_DIAGONAL if shot.scope else 2)
    if not is_blank and chance.happens(0.22 if hard else 0.1 * is_soft):
        shine = tissue.glints(scene.shape, chance)
        pixels = pixels + shine * (1 - pixels / 255)
    if (hard or is_soft) and not is_blank and chance.happens(0.035):
        pixels = optics.dust(pixels, chance)
    if hard and not is_blank and chance.happens(0.035):
        pixels = optics.honeycomb(pixels, chance.scale(3, max(min(scene.shape) / 60, 4)), chance)
    loudest = math.inf if is_blank or is_soft else MAX_NOISE_TO_DETAIL * detail
    noise = grain = 0.0
    is_grainy = sources.grains and chance.happens(0.28 if hard else 0.05)
    if chance.happens(0.8 if is_blank else 0.15 if is_grainy else 0.5):
        spans = {(0.5, 4): 0.8, (4, 10): 0.13, (10, 22): 0.07, (10, 80): 0.5 * is_blank}
        noise = min(chance.scale(*chance.weighted(spans)), loudest)
        pixels = camera.sensor_noise(pixels, noise, chance)
    pixels, variance = camera.process(pixels, shape, hard, chance)
    if is_grainy:
        grain = min(chance.scale(1.2, 10), 3 * loudest)
        pixels = pixels + grain * camera.real_grain(shape, sources.grains, chance)
    if chance.happens(0.03):
        pixels = defects.interlace(pixels, chance.normal(0, 5), chance.normal(0, 2))
    zoom, noise = shape[0] / len(scene), math.hypot(noise, grain)
    if is_blank:
        snow = float(np.clip(pixels[::3, ::3].std() / SNOW - 0.8, 0, 1))
        shot = replace(shot, fault="no-scene", fault_share=snow if noise > 3 else 0)
    return replace(
        shot,
        screen=Screen.showing(to_bytes(pixels), shot.field, chance),
        scene=scene,
        sigma=math.hypot(zoom * shot.sigma, variance**0.5),
        sigmas=np.hypot(zoom * shot.sigmas, np.float32(variance**0.5)),
        noise=noise,
        shine=shine,
    )


def _add_overlays(shot: Shot, chance: Chance) -> None:
    for _ in range(chance.pick([0, 0, 0, 1, 1, 2, 4])):
        shot.screen.add_panel(chance.turned(to_bytes(shot.scene)), chance)
    # Text on a blank picture with no border would be a title card.
    if not math.isnan(shot.sigma) or shot.screen.outside[0, 0]:
        for _ in range(chance.pick([0, 0, 1, 1, 2, 3, 4])):
            shot.screen.add_text(chance)
