// Stands for the tiling of another card, which does not compile here.
#include "of_another_card.h"

int TileOlder() { return 0; }
