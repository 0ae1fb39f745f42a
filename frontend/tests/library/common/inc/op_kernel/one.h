constexpr int ONE = 1;
