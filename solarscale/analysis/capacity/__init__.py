"""From mapped area to peak power: mounting, orientation, module density and yield."""
