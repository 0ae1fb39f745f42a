constexpr int RANK = 2;
