/* A parallel for loop. Results must not depend on which worker takes which task. */
#ifndef PARALLEL_H
#define PARALLEL_H

#include <pthread.h>
#include <stdatomic.h>

#define MAX_THREADS 256

typedef void (*Task)(void *context, long task, int worker);

typedef struct {
    Task run;
    void *context;
    long count;
    atomic_long next_task;
    atomic_int next_worker;
} TaskQueue;

static inline void *take_tasks(void *argument) {
    TaskQueue *queue = argument;
    int worker = atomic_fetch_add(&queue->next_worker, 1);
    for (long task; (task = atomic_fetch_add(&queue->next_task, 1)) < queue->count;)
        queue->run(queue->context, task, worker);
    return NULL;
}

/* The caller works too, so the loop finishes even if no thread can be started. */
static inline void parallel_for(long count, int threads, Task run, void *context) {
    TaskQueue queue = {run, context, count, 0, 0};
    pthread_t helpers[MAX_THREADS];
    int started = 0;
    while (started + 1 < threads && started + 1 < count && started + 1 < MAX_THREADS &&
           !pthread_create(&helpers[started], NULL, take_tasks, &queue))
        started++;
    take_tasks(&queue);
    while (started) pthread_join(helpers[--started], NULL);
}

#endif
