from pydantic import Field

from retone.methods.delete_only import settings


class Settings(settings.Settings):
    swap_noise: float = Field(0.1, ge=0, le=1)
