#if CATCH2_MAJOR_VERSION >= 3
#include <catch2/catch_session.hpp>

int main(int count, char** arguments) { return Catch::Session{}.run(count, arguments); }
#else
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
#endif
