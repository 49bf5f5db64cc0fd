"""Sound in a page, with no plug-in and no network."""

import base64
import html
import io

import numpy as np
from scipy.io import wavfile

from coursework.output import emit

RATE = 8000  # Samples a second. Each second adds 21 kB to the page.


def play(samples: np.ndarray, label: str) -> None:
    """Show a player for a waveform sampled at `RATE`."""
    wave = io.BytesIO()
    wavfile.write(
        wave, RATE, (26_000 * samples / np.abs(samples).max(initial=1e-9)).astype("int16")
    )
    source = f"data:audio/wav;base64,{base64.b64encode(wave.getvalue()).decode()}"
    markup = f'<label>{html.escape(label)}<br><audio controls src="{source}"></audio></label>'
    emit({"text/html": markup, "text/plain": f"Audio: {label}"})
