add_layer(formats USES base LINKS fmt::fmt nlohmann_json::nlohmann_json)
