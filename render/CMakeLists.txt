add_layer(render USES model formats LINKS fmt::fmt)
