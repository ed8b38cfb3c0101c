add_layer(http USES base os CURL::libcurl LINKS utf8cpp)
