#include "player/worker_tasks.hpp"

int main() { return retrace::serve_caller(); }
