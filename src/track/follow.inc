LOCKON_STAGE void follow(Crew crew, Context& c) {
  const TrackerParameters& p = c.job->parameters;
  TargetState& state = c.job->state;
  const Vector frame{to_float(c.job->source.width), to_float(c.job->source.height)};
  Pose guess = state.pose;
  guess.center = guess.center + state.velocity * (c.job->frames * X(50));
  Found found = locate(crew, c, guess, X(51));
  if (length(found.peak.cells) > X(53)) {
    Pose again = guess; again.center = found.pose.center;
    found = locate(crew, c, again, X(51));
  }
  Match match{};
  if (p.shape.enabled) match = fit_shape(crew, c, found.pose);
  Pose pose = found.pose;
  pose.center = {clamp(pose.center.x, 0.0F, frame.x), clamp(pose.center.y, 0.0F, frame.y)};
  const float side = mean_side(pose.size);
  pose.size = pose.size * (clamp(side, min(6.0F, mean_side(state.first_size)), mean_side(frame)) / side);
  crew.team().once([&] {
  state.velocity = state.velocity + ((pose.center - state.pose.center) * (1 / c.job->frames) - state.velocity) * X(52);
  state.pose = pose;
  state.box = pose;
  state.age += 1;
  state.debug[0] = found.peak.filter; state.debug[1] = found.peak.color; state.debug[2] = match.recent; state.debug[3] = match.first;
  });
  learn(crew, c, 1);
}
