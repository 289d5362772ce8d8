"""evenblur: score blur, equalize it, classify textures in spite of it, and mask blurry regions."""

from evenblur.process import configure

configure()
