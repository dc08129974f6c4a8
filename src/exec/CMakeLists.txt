target_sources(lockon PRIVATE thread_pool.cpp)
target_link_libraries(lockon PRIVATE Threads::Threads)
