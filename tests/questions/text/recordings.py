import io
import wave


def tone(pitch, seconds=0.1):
    """A WAV file, which differs for each pitch."""
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(n * pitch % 256 for n in range(int(8000 * seconds))))
    return file.getvalue()
