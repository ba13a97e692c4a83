#include "worker/worker_tasks.hpp"

int main() { return retrace::serve_caller(); }
