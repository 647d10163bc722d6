import * as Dropdown from "@radix-ui/react-dropdown-menu";
import { Ellipsis, type LucideIcon } from "lucide-react";
import { Button } from "./buttons";

export type MenuItem = [label: string, icon: LucideIcon, onSelect: () => void];

export function Menu({ label, items }: { label: string; items: MenuItem[] }) {
  return (
    // A modal one locks scrolling with a style element, which the security policy refuses.
    <Dropdown.Root modal={false}>
      <Dropdown.Trigger asChild>
        <Button icon={Ellipsis} label={label} />
      </Dropdown.Trigger>
      <Dropdown.Content className="menu" align="end" sideOffset={6}>
        {items.map(([text, Icon, onSelect]) => (
          // Once the menu has given the focus back, so that a dialog returns it there too.
          <Dropdown.Item key={text} onSelect={() => setTimeout(onSelect, 20)}>
            <Icon />
            {text}
          </Dropdown.Item>
        ))}
      </Dropdown.Content>
    </Dropdown.Root>
  );
}
